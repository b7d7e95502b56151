# A kind that no tool has heard of.
apiVersion: games.example.com/v1
kind: Tournament
metadata:
  name: winter-cup
spec:
  format: Knockout
  players: 64
  fleetRef:
    name: arena
  referee:
    image: example.com/games/referee:0.9.0
    imagePullPolicy: IfNotPresent
    imagePullSecrets:
      - name: registry-login
