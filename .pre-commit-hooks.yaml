# A finding may come from any file that a build reads, so the whole repository is checked on every commit.
- id: kubeloupe
  name: kubeloupe
  description: Report the faults in Kubernetes manifests that this commit adds. Builds kubeloupe with cargo.
  entry: kubeloupe check . --staged --since HEAD
  language: rust
  pass_filenames: false
  always_run: true
- id: kubeloupe-installed
  name: kubeloupe
  description: Report the faults in Kubernetes manifests that this commit adds, with the kubeloupe on your PATH.
  entry: kubeloupe check . --staged --since HEAD
  language: system
  pass_filenames: false
  always_run: true
