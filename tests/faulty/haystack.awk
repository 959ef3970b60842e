# Prints a script of `count` commands, five a tick, of which three break the lock's invariant.
# Usage: awk -v count=100000 -f haystack.awk
function filler(n) {
  if (n % 97 == 0) return sprintf("{\"hire\":{\"wage\":%d}}", n % 50)
  if (n % 101 == 0) return sprintf("{\"fire\":{\"unit\":%d}}", n % 200)
  if (n % 7 == 0) return sprintf("{\"dial\":{\"wheel\":%d,\"to\":%d}}", n % 5, n % 6)
  if (n % 11 == 0) return sprintf("{\"cut\":{\"wire\":\"%s\"}}", n % 2 ? "red" : "blue")
  if (n % 13 == 0) return sprintf("{\"pull\":{\"force\":%d}}", n % 9)
  return sprintf("{\"move\":{\"unit\":%d,\"steps\":%d}}", n % 40, n % 7 - 3)
}

BEGIN {
  needle[int(count * 0.11)] = "{\"dial\":{\"wheel\":3,\"to\":7}}"
  needle[int(count * 0.57)] = "{\"cut\":{\"wire\":\"green\"}}"
  needle[count - 1] = "{\"pull\":{\"force\":-1}}"
  for (n = 0; n < count; n++) {
    printf "{\"tick\":%d,\"source\":\"p1\",\"command\":%s}\n", n / 5, n in needle ? needle[n] : filler(n)
  }
}
