// What a search finds.
'use strict';

// "[truncated]" and "operator()" are names even in a profile that lacks them. As patterns they
// would match nearly anything.
const looksLikeName = (text) => /^\[[^\]]*\]$|\(\)|\[\]/.test(text);

function holdsText(text, matchCase) {
  const folded = (name) => (matchCase ? name : name.toLowerCase());
  const typed = folded(text);
  // A box drops the scopes of a short name, and may cut its end.
  const shown = typed.replaceAll('...', '…').replace(/(?<=.)…$/, '');
  return ({name, brief}) => folded(name).includes(typed) || folded(brief).includes(shown);
}

// Text that some name holds means just that. Any other is a regular expression, as is text between
// slashes. The result has the labels that were found, and a hint for the user.
function findLabels(labels, typed, matchCase) {
  const text = typed.trim();
  const found = new Set(labels.filter(holdsText(text, matchCase)));
  if (found.size > 0) return {found, hint: ''};

  const missing = 'No name holds this text';
  const betweenSlashes = /^\/(.+)\/$/.exec(text)?.[1];
  if (!betweenSlashes && (looksLikeName(text) || !/[\\^$.*+?()[\]{}|]/.test(text))) {
    return {found, hint: missing};
  }
  let pattern;
  try {
    pattern = new RegExp(betweenSlashes ?? text, matchCase ? '' : 'i');
  } catch (fault) {
    const cause = fault.message.split(': ').at(-1).toLowerCase();
    return {found, hint: `${missing}, and it is a bad regular expression: ${cause}`};
  }
  for (const label of labels) {
    if (pattern.test(label.name)) found.add(label);
  }
  return {found, hint: found.size > 0 ? 'as a regular expression' : 'No name matches this pattern'};
}

class Search {
  constructor(profile, text, matchCase) {
    Object.assign(this, findLabels(profile.labels, text, matchCase));
    this.columns = profile.columnsWith((label) => this.found.has(label));
  }

  // A stack counts once, wherever in it the match is: on the frame, beyond it, or among its
  // parents.
  weightIn(tree, node) {
    return tree.sumWhere(node, (source) => this.columns[source]);
  }

  // The widest frames come first.
  framesIn(trees) {
    const frames = [];
    for (const tree of trees) {
      for (let node = tree === trees[0] ? ROOT : ROOT + 1; node < tree.size; node++) {
        if (this.found.has(tree.labelOf(node)) && tree.width(node) > 0) frames.push({tree, node});
      }
    }
    return frames.sort((a, b) => b.tree.width(b.node) - a.tree.width(a.node));
  }
}
