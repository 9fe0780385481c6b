import { desk } from "../../lib/desk.js";
import { keepDraft, recallDraft } from "../../lib/session.js";
import { mainText } from "./common.js";

const OWN = { title: "", content: "", tags: [], url: null, details: {} };
const SHARED = {
  category: null,
  region: null,
  valid_from: null,
  valid_until: null,
  public: false,
  active: true,
  sample: false,
};
const FIELDS = Object.keys({ ...OWN, ...SHARED });

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * An article as it is being edited. Beside `texts` it keeps `base`, what they were when the editing began,
 * so that it can tell this admin's changes from another's. Both are by language.
 */
export class Draft {
  constructor(name) {
    Object.assign(this, { id: null, base: {}, texts: {} }, recallDraft(name), { name });
  }

  /** Take in what is stored now. Where both changed the same field, `clashes` lists it until it is settled. */
  rebase(stored) {
    const model = mainText(stored);
    const inherited = Object.entries(SHARED).map(([field, value]) => [field, model ? model[field] : value]);
    const languages = [
      ...Object.keys(desk.languages),
      ...stored.map((text) => text.language),
      ...Object.keys(this.texts),
    ];
    this.clashes = [];
    for (const language of new Set(languages)) {
      const blank = { ...OWN, ...Object.fromEntries(inherited), language, updated_at: null };
      const theirs = stored.find((text) => text.language === language) ?? blank;
      const changed = this.changedFields(language);
      // The whole article is deleted, so these changes wait as they are until it is restored.
      if (changed.length && !stored.length && this.base[language].updated_at) continue;
      const [base, mine] = [{ ...theirs }, { ...theirs }];
      // If they deleted the text, the whole of this admin's copy is kept.
      if (changed.length && theirs === blank && this.base[language].updated_at) {
        Object.assign(mine, this.texts[language], { updated_at: null });
      } else {
        for (const field of changed) {
          const before = this.base[language][field];
          mine[field] = this.texts[language][field];
          if (same(theirs[field], before) || same(theirs[field], mine[field])) continue;
          if (theirs === blank) continue;
          base[field] = before;
          this.clashes.push({ language, field, theirs: theirs[field] });
        }
      }
      [this.base[language], this.texts[language]] = [base, mine];
    }
    this.keep();
  }

  settle(clash, takeTheirs) {
    const { field, theirs } = clash;
    const settled = this.clashes.filter((one) => one === clash || (one.field === field && field in SHARED));
    this.clashes = this.clashes.filter((one) => !settled.includes(one));
    for (const one of settled) this.base[one.language][field] = one.theirs;
    if (takeTheirs) this.set(field in SHARED ? null : clash.language, field, theirs);
    this.keep();
  }

  /** With no language, in all of them. */
  set(language, field, value) {
    for (const text of language ? [this.texts[language]] : Object.values(this.texts)) text[field] = value;
    this.keep();
  }

  changedFields(language) {
    const [base, text] = [this.base[language], this.texts[language]];
    return text ? FIELDS.filter((field) => !same(base[field], text[field])) : [];
  }

  /** The texts that exist, or that have been begun. */
  get written() {
    return Object.values(this.texts).filter((text) => text.updated_at || text.title.trim() || text.content.trim());
  }

  get unsaved() {
    return this.written.filter((text) => this.changedFields(text.language).length);
  }

  keep() {
    const { id, base, texts } = this;
    keepDraft(this.name, this.unsaved.length && { id, base, texts });
  }

  moveTo(name) {
    keepDraft(this.name, null);
    this.name = name;
    this.keep();
  }

  discard() {
    Object.assign(this, { id: null, base: {}, texts: {} });
    this.keep();
  }
}
