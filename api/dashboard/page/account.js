// Who the user is, and signing in and out. The document gets the events "signin" and "tokenchange".
import { ApiError, send } from "./daemon/http.js";
import { forgetToken, storeToken, storedToken } from "./daemon/token.js";
import { card, labelled } from "./ui/controls.js";
import { find, h, patch } from "./ui/dom.js";
import { reportAsToast } from "./ui/notices.js";

// The name that `fdtdctl dashboard` gives its tokens. Any other may be in use elsewhere.
const OWN_TOKEN_NAME = "dashboard";

/** @param {string} event */
const announce = (event) => document.dispatchEvent(new Event(event));

/** @param {Caller} caller */
async function revokeOwnToken({ token_id, scope }) {
  if (scope === "read") return; // Such a token may not even revoke itself.
  /** @type {{tokens: {id: number, name: string}[]}} */
  const { tokens } = await (await send("v1/tokens")).json();
  if (tokens.some(({ id, name }) => id === token_id && name === OWN_TOKEN_NAME))
    await send(`v1/tokens/${token_id}`, { method: "DELETE" });
}

/** @param {Caller} caller */
async function signOut(caller) {
  try {
    await revokeOwnToken(caller);
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 401))
      throw new Error("signed out, but the token still holds; end it with fdtdctl token revoke");
  } finally {
    sessionStorage.clear(); // the editor's draft
    leaveToken();
  }
}

function leaveToken() {
  forgetToken();
  announce("tokenchange");
}

/** @param {Caller | null} caller */
export function showAccount(caller) {
  if (!caller) return patch(find("#account"));
  const button = caller.token_id
    ? h("button", { onclick: () => reportAsToast(signOut(caller)) }, "Sign out")
    : h("button", { onclick: () => announce("signin") }, "Sign in");
  const name = h("bdi", {}, caller.name, caller.scope === "read" && " (read only)");
  return patch(find("#account"), name, button);
}

export function signInPage() {
  document.title = "Sign in · fdtdd";
  const input = h("input", { type: "password", required: true, autocomplete: "off" });
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    storeToken(input.value);
    announce("tokenchange");
  }
  const page = card(
    "Sign in",
    storedToken() && h("p", { class: "notice error" }, "That token is unknown, or was revoked."),
    h("p", {}, "Run ", h("code", {}, "fdtdctl dashboard"), " on the daemon's host to get a link."),
    h("p", {}, "Or paste a token from ", h("code", {}, "fdtdctl token create"), " here."),
    h(
      "form",
      { class: "row", onsubmit },
      labelled("Token", input),
      h("button", { class: "primary" }, "Sign in"),
    ),
    h("p", {}, h("button", { class: "link", onclick: leaveToken }, "Go on without a token")),
  );
  page.classList.add("sign-in");
  return page;
}
