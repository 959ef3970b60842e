// Every engine rounds + - * / alike, so these give the same bits everywhere.
function sin(angle) {
  const halfTurns = Math.round(angle / Math.PI);
  const x = angle - halfTurns * Math.PI;
  let series = 1;
  for (let n = 21; n > 1; n -= 2) series = 1 - (series * x * x) / (n * (n - 1));
  return halfTurns % 2 === 0 ? x * series : -x * series;
}

Math.sin = sin;
Math.cos = (angle) => sin(angle + Math.PI / 2);
