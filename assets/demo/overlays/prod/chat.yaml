# Only production has chat. Neither of its images will pull.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: chat
spec:
  selector:
    matchLabels:
      app: chat
  template:
    metadata:
      labels:
        app: chat
    spec:
      imagePullSecrets:
        - name: vendor-login
      containers:
        - name: chat
          image: example.net/chat/server:5.2.1
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: chat-archive
spec:
  schedule: "0 4 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: archive
              image: example.net/Chat/archive:5.2.1
---
apiVersion: v1
kind: Secret
metadata:
  name: vendor-login
stringData:
  .dockerconfigjson: '{"auths": {"example.net": {"username": "demo", "password": "not-a-real-password"}}}'
