/**
 * A Trusted Types policy. The content security policy names the two that may exist.
 * @param {"markdown" | "worker"} name
 * @returns {{ createHTML(html: string): string, createScriptURL(url: string): string }}
 */
export function policy(name) {
  const rules = { createHTML: String, createScriptURL: String };
  return Reflect.get(globalThis, "trustedTypes")?.createPolicy(name, rules) ?? rules;
}
