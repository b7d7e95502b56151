apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: lobby
spec:
  replicas: 2
  selector:
    matchLabels:
      app: lobby
  template:
    metadata:
      labels:
        app: lobby
    spec:
      imagePullSecrets:
        - name: registry-login
      containers:
        - name: lobby
          image: example.com/games/lobby:3.1.0
          ports:
            - containerPort: 8080
          envFrom:
            - configMapRef:
                name: game-settings
  strategy:
    canary:
      stableService: lobby
      steps:
        - setWeight: 20
        - pause: {duration: 5m}
---
apiVersion: v1
kind: Service
metadata:
  name: lobby
spec:
  selector:
    app: lobby
  ports:
    - port: 80
      targetPort: 8080
