# A Job's pod cannot change: new image, new Job.
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      imagePullSecrets:
        - name: registry-login
      containers:
        - name: migrate
          image: example.com/games/migrate:1.4.0
          envFrom:
            - configMapRef:
                name: game-settings
