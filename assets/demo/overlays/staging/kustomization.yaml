apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: games-staging
resources:
  - ../../base
images:
  - name: example.com/games/arena
    newTag: 1.6.0-rc.1
