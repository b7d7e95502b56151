# Written years ago, and deployed by hand.
apiVersion: apps/v1beta1
kind: Deployment
metadata:
  name: scoreboard
spec:
  template:
    metadata:
      labels:
        app: scoreboard
    spec:
      containers:
        - name: web
          image: nginx:1.27 # serves the tables
