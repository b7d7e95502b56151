# Game servers, whose pod is two templates deep.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          containerPort: 7654
      template:
        spec:
          imagePullSecrets:
            - name: registry-login
          containers:
            - name: server
              image: example.com/games/arena:1.4.0
              args: ["--tick-rate=60"]
              resources:
                requests: {cpu: 500m, memory: 256Mi}
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: arena
spec:
  fleetName: arena
  policy:
    type: Buffer
    buffer:
      bufferSize: 2
      maxReplicas: 20
