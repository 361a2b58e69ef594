// The token stays with this tab: other ports of the same host cannot read session storage.

export const hasToken = () => sessionStorage.getItem("token") !== null;

// Takes the link that `thresher web` prints, or the token alone.
export function keepToken(text) {
  sessionStorage.setItem("token", text.split("#token=").at(-1).replace(/[^!-~]/g, ""));
}

async function call(method, path, parameters = {}) {
  const response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`, {
    method,
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}` },
  }).catch(() => {
    throw new Error("The daemon does not answer.");
  });
  if (response.status === 401) {
    sessionStorage.removeItem("token");
    dispatchEvent(new Event("token-refused"));
  }
  const answer = await response.json().catch(() => ({ error: `The answer was HTTP ${response.status}.` }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

export const get = (path, parameters) => call("GET", path, parameters);
export const post = (path, parameters) => call("POST", path, parameters);
