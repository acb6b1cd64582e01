apiVersion: canal.example/v1
kind: Fleet
metadata:
  name: north
spec:
  boats:
    - name: day
      image: registry.example/boat:2.9   # set by Towpath

    - name: night
      image: registry.example/boat:2.9
