apiVersion: skaffold/v4beta11
kind: Config
build:
  artifacts:
    - image: example.com/games/arena
    - image: example.com/games/referee
manifests:
  rawYaml:
    - base/fleet.yaml
    - base/tournament.yaml
    - base/registry.yaml
