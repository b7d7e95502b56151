apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: games
resources:
  - ../../base
  - chat.yaml
images:
  - name: example.com/games/arena
    newTag: 1.5.0
  - name: example.com/games/referee
    newTag: 1.0.0
patches:
  - path: capacity.yaml
