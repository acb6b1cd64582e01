# All other users.
audience: "*"
flags:
  newSearch: false
