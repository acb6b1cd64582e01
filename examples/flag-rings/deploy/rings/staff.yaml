# Those who work here.
audience: group == staff
flags:
  newSearch: false
