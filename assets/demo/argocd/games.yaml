# Argo CD deploys this overlay to the cluster named prod.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: games
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://example.com/games/deploy.git
    targetRevision: HEAD
    path: overlays/prod
  destination:
    name: prod
    namespace: games
