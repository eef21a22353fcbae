// The bearer token. All tabs share it, so that a job's link opens signed in.

export const TOKEN_KEY = "fdtdd.token";

export function storedToken() {
  return localStorage.getItem(TOKEN_KEY);
}

/** @param {string} token */
export function storeToken(token) {
  // A header cannot hold every character. The daemon refuses what is left of a wrong token.
  localStorage.setItem(TOKEN_KEY, token.trim().replace(/[^!-~]/g, "?"));
}

export function forgetToken() {
  localStorage.removeItem(TOKEN_KEY);
}

/** Takes the token out of a link of `fdtdctl dashboard`, and so out of the address bar. */
export function takeTokenFromLink() {
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  if (!token) return;
  storeToken(token);
  history.replaceState(null, "", "#/");
}
