// Which rows of a register a search finds.
const CLASSES = ["risk", "state", "observed", "action", "domain", "panel", "mine"];
const OTHER_WORDS = new Map([["unrated", "not assessed"], ["not rated", "not assessed"], ["extracted", "removed"]]);
const ALWAYS_CLASSES = ["stable", "unstable", "failed", "low", "moderate", "high", "critical", "not assessed", "removed"];
const plain = (text) => text.toLowerCase().replaceAll("_", " ").trim();

/**
 * The positions among `order` that match. A class, such as "unstable", a domain or a flag, finds just the
 * rows of that class. Other text finds ids, the exact one first; failing that, rows that have all its words.
 */
export function matching(rows, order, text) {
  const wanted = OTHER_WORDS.get(plain(text)) ?? plain(text);
  if (!wanted) return order;
  const isDamaged = (i) => rows.observed[i] === "unstable" || rows.observed[i] === "failed";
  const hasValue = (i, name) => CLASSES.some((column) => rows[column] && plain(rows[column][i]) === name);
  const hasFlag = (i, name) => rows.flags[i].split(" ").some((flag) => plain(flag) === name);
  const inClass = (i, name) => (hasValue(i, name) || hasFlag(i, name)) && !(name === "stable" && isDamaged(i));
  const isClass = (name) => ALWAYS_CLASSES.includes(name) || order.some((i) => inClass(i, name));
  const exact = order.filter((i) => plain(rows.id[i]) === wanted);
  if (isClass(wanted)) return [...new Set([...exact, ...order.filter((i) => inClass(i, wanted))])];
  const named = order.filter((i) => plain(rows.id[i]).includes(wanted));
  if (named.length) return [...new Set([...exact, ...named])];
  const tests = wanted.split(/\s+/).map((word) => (isClass(word)
    ? (i) => inClass(i, word)
    : (i) => plain(`${rows.id[i]} ${rows.domain?.[i] ?? ""} ${rows.flags[i]} ${rows.reason[i]}`).includes(word)));
  return order.filter((i) => tests.every((test) => test(i)));
}
