# Users who asked to try things early.
audience: group == beta
flags:
  newSearch: false
