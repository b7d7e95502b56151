apiVersion: v1
kind: Secret
metadata:
  name: registry-login
type: kubernetes.io/dockerconfigjson
stringData:
  .dockerconfigjson: '{"auths": {"example.com": {"username": "demo", "password": "not-a-real-password"}}}'
