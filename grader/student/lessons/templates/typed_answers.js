// Decides whether a typed answer means the same as an accepted answer. The pages must agree with the
// grader, so keep this the same as grader/course/typed_answers.py.

// `saysTheSame(kind, question, given, key)` compares the answer `given` with the accepted answer `key`.
// Both are split into tokens, so spaces count only where they separate tokens, and 5.00 equals 5.
const saysTheSame = (() => {
  const TOKEN = /\d+(?:\.\d+)?|\.\d+|[\p{L}_][\p{L}\p{N}_]*|\*\*|\/\/|[<>=!]=|\S/gu;
  const NUMBER = /^\d*\.?\d+$/;
  const NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
  const SYMBOL_FOR_WORD = new Map([...NUMBER_WORDS.map((word, n) => [word, String(n)]), ["minus", "-"], ["negative", "-"], ["plus", "+"]]);
  // The tokens that are ignored between the items of a short answer.
  const SEPARATORS = [",", ";", "'", "and", "the"];
  // The tokens that are ignored around a number, as in "It is 5".
  const FILLER_WORDS = ["i", "it", "is", "s", "answer", "would", "=", ":"];
  // The words that change what a number means, so they are never ignored.
  const QUALIFIERS = ["not", "no", "or", "than", "least", "most", "over", "under", "but", "except", "about"];

  const normalizeCharacters = (text) => text.normalize("NFKC").replaceAll("−", "-").replace(/["‘’“”]/g, "'");
  const withoutPlus = (tokens) => (tokens[0] === "+" && tokens.length > 1 ? tokens.slice(1) : tokens);
  const areEqual = (one, other) => one.join(" ") === other.join(" ");

  // Returns a number without needless zeros, so that "05.50" becomes "5.5".
  function normalizeNumber(text) {
    const [whole, fraction = ""] = text.split(".");
    return `${whole.replace(/^0+/, "") || 0}.${fraction}`.replace(/0*$/, "").replace(/\.$/, "");
  }

  // Splits a text into tokens. A final full stop is ignored, unless it is the whole text.
  function tokenize(text) {
    const cleaned = normalizeCharacters(text).trim().replace(/\.$/, "") || text;
    return (cleaned.match(TOKEN) ?? []).map((token) => (NUMBER.test(token) ? normalizeNumber(token) : token));
  }

  // Returns the tokens of code that fills a blank, without needless parentheses around it.
  function codeTokens(text) {
    const tokens = tokenize(text);
    const inner = tokens.slice(1, -1);
    const hasNeedlessParentheses = tokens[0] === "(" && tokens.at(-1) === ")" && !inner.some((token) => "(),".includes(token));
    return withoutPlus(hasNeedlessParentheses ? inner : tokens);
  }

  // Returns the tokens of a program's predicted output. Case and commas are ignored.
  const outputTokens = (text) => tokenize(text.toLowerCase()).filter((token) => token !== ",");

  // Returns the items of a short answer, without separators or outer brackets, and with "two" as "2".
  function shortAnswerItems(text) {
    const tokens = tokenize(text.toLowerCase()).map((token) => SYMBOL_FOR_WORD.get(token) ?? token);
    const withoutSeparators = tokens.filter((token) => !SEPARATORS.includes(token));
    const items = withoutSeparators.length ? withoutSeparators : tokens;
    const hasOuterBrackets = items.length > 2 && ["()", "[]"].includes(items[0] + items.at(-1));
    return withoutPlus(hasOuterBrackets ? items.slice(1, -1) : items);
  }

  function isSameShortAnswer(question, given, key) {
    const wanted = shortAnswerItems(key);
    // The answer is tried as a whole, and without any reason that follows it.
    const readings = [given, given.split(/\b(?:because|since)\b/i)[0]];
    const wantsOneNumber = NUMBER.test(wanted.join(" ").replace(/^- /, ""));
    if (!wantsOneNumber) return readings.some((reading) => areEqual(shortAnswerItems(reading), wanted));

    // In one number, a comma either separates thousands or is a decimal point.
    const commaMeaning = /[1-9]\d*,\d{3}\b/.test(given) ? "" : ".";
    // The answer may repeat words of the question, as in "I take two sticks".
    const questionWords = shortAnswerItems(question).filter((item) => /^\p{L}+$/u.test(item) && !QUALIFIERS.includes(item));
    const ignored = [...questionWords, ...FILLER_WORDS];
    return readings.some((reading) => {
      const items = shortAnswerItems(reading.replace(/(?<=\d),(?=\d)/g, commaMeaning));
      return areEqual(items.filter((item) => !ignored.includes(item)), wanted);
    });
  }

  return (kind, question, given, key) => {
    if (kind === "choice" || kind === "match") return given === key;
    if (kind === "short") return isSameShortAnswer(question, given, key);
    if (kind === "blank") return areEqual(codeTokens(given), codeTokens(key));
    return areEqual(outputTokens(given), outputTokens(key));
  };
})();
