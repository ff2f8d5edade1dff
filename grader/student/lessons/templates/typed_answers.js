// Whether a typed answer says what a key says. It follows grader/course/typed_answers.py.

const saysTheSame = (() => {
  const TOKEN = /\d+(?:\.\d+)?|\.\d+|[\p{L}_][\p{L}\p{N}_]*|\*\*|\/\/|[<>=!]=|\S/gu;
  const NUMBER = /^\d*\.?\d+$/;
  const words = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
  const SPELT = new Map([...words.map((word, n) => [word, String(n)]), ["minus", "-"], ["negative", "-"], ["plus", "+"]]);
  const BETWEEN_ITEMS = [...",;'", "and", "the"];
  const AROUND_A_NUMBER = ["i", "it", "is", "s", "answer", "would", "=", ":"];
  const HEDGES = ["not", "no", "or", "than", "least", "most", "over", "under", "but", "except", "about"];

  const plain = (text) => text.normalize("NFKC").replaceAll("−", "-").replace(/["‘’“”]/g, "'");
  const number = (text) => {
    const [whole, part = ""] = text.split(".");
    return `${whole.replace(/^0+/, "") || 0}.${part}`.replace(/0*$/, "").replace(/\.$/, "");
  };
  const tokens = (text) =>
    ((plain(text).trim().replace(/\.$/, "") || text).match(TOKEN) ?? []).map((each) => (NUMBER.test(each) ? number(each) : each));
  const unsigned = (some) => (some[0] === "+" && some.length > 1 ? some.slice(1) : some);
  const code = (text) => {
    const [all, inner] = [tokens(text), tokens(text).slice(1, -1)];
    return unsigned(all[0] === "(" && all.at(-1) === ")" && !inner.some((each) => "(),".includes(each)) ? inner : all);
  };
  const output = (text) => tokens(text.toLowerCase()).filter((each) => each !== ",");
  const items = (text) => {
    const spelt = tokens(text.toLowerCase()).map((each) => SPELT.get(each) ?? each);
    const kept = spelt.filter((each) => !BETWEEN_ITEMS.includes(each));
    const all = kept.length ? kept : spelt;
    return unsigned(all.length > 2 && ["()", "[]"].includes(all[0] + all.at(-1)) ? all.slice(1, -1) : all);
  };
  const same = (one, other) => one.join(" ") === other.join(" ");

  return (kind, question, given, key) => {
    if (kind === "choice" || kind === "match") return given === key;
    if (kind !== "short") return same(...[given, key].map(kind === "blank" ? code : output));
    const wanted = items(key);
    const readings = [given, given.split(/\b(?:because|since)\b/i)[0]];
    if (!NUMBER.test(wanted.join(" ").replace(/^- /, ""))) return readings.some((each) => same(items(each), wanted));
    const point = /[1-9]\d*,\d{3}\b/.test(given) ? "" : ".";
    const allowed = [...items(question).filter((each) => /^\p{L}+$/u.test(each) && !HEDGES.includes(each)), ...AROUND_A_NUMBER];
    return readings.some((each) => same(items(each.replace(/(?<=\d),(?=\d)/g, point)).filter((item) => !allowed.includes(item)), wanted));
  };
})();
