// The token stays with this tab: other ports of the same host cannot read session storage.

// Teaching a large campaign takes longer than any question.
const PATIENCE_SECONDS = { GET: 10, POST: 30 };

export const hasToken = () => sessionStorage.getItem("token") !== null;

// Takes the link that `thresher web` prints, or the token alone.
export function keepToken(text) {
  sessionStorage.setItem("token", text.split("#token=").at(-1).replace(/[^!-~]/g, ""));
}

// Returns the daemon's answer. Without one, `isUnanswered` is set beside `error`.
async function send(method, path, parameters = {}) {
  const token = sessionStorage.getItem("token");
  const signal = AbortSignal.timeout(1000 * PATIENCE_SECONDS[method]);
  let response;
  try {
    // A proxy would log the text of a search if it were in the URL.
    const headers = { Authorization: `Bearer ${token}`, "Thresher-Query": `${new URLSearchParams(parameters)}` };
    response = await fetch(`api/${path}`, { method, headers, signal });
    if (response.status !== 401) return await response.json();
  } catch {
    const how = signal.aborted ? ` within ${PATIENCE_SECONDS[method]} seconds` : response ? ` (HTTP ${response.status})` : "";
    dispatchEvent(new Event("unanswered"));
    return { error: `The daemon did not answer${how}.`, isUnanswered: true };
  }
  const error = "The link is out of date, or was not copied whole.";
  // A late refusal says nothing about a token that was pasted since.
  if (token === sessionStorage.getItem("token")) {
    sessionStorage.removeItem("token");
    dispatchEvent(new CustomEvent("token-refused", { detail: error }));
  }
  return { error };
}

// Both throw an Error whose message is fit to show.

export async function get(path, parameters) {
  const answer = await send("GET", path, parameters);
  if (answer.error) throw new Error(answer.error);
  return answer;
}

export async function post(path, parameters) {
  const answer = await send("POST", path, parameters);
  if (answer.error) throw new Error(`Your change ${answer.isUnanswered ? "may not have been" : "was not"} saved. ${answer.error}`);
  return answer;
}
