apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../crds
  - fleet.yaml
  - rollout.yaml
  - job.yaml
  - tournament.yaml
  - registry.yaml
configMapGenerator:
  - name: game-settings
    literals:
      - REGION=eu-west
