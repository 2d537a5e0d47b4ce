export const element = (id) => document.getElementById(id);

/** Whatever comes from a score is put on the page through here, as text. */
export function write(id, text) {
  const target = element(id);
  if (target.textContent !== String(text)) target.textContent = text;
}

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** A new element with these properties. Strings among the `children` become text. */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
