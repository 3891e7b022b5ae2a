// Talks to the server. Addresses are relative, so each carries the token of the page's own.

// `messages` are the faults of a `build` of the script. A refusal has only its message, and perhaps a `place`.
export class Failure extends Error {
  constructor({ refusal, ...details }) {
    super(refusal);
    Object.assign(this, details);
  }
}

async function post(name, fields = {}, file = null) {
  const text = JSON.stringify(fields);
  const query = file ? `?${new URLSearchParams({ fields: text })}` : "";
  const response = await fetch(`api/${name}${query}`, { method: "POST", body: file ?? text }).catch(() => {
    throw new Failure({ refusal: "the studio has been closed" });
  });
  if (response.ok) return response;
  const unforeseen = { refusal: "the studio could not do that; its terminal may say why" };
  throw new Failure(await response.json().catch(() => unforeseen));
}

export const ask = async (name, fields, file) => (await post(name, fields, file)).json();

export const askSound = async (fields) => new Float32Array(await (await post("sound", fields)).arrayBuffer());

export async function askPicture(name, fields) {
  const body = await (await post(name, fields)).arrayBuffer();
  const start = 4 + new DataView(body).getUint32(0, true);
  const facts = JSON.parse(new TextDecoder().decode(body.slice(4, start)));
  const pixels = new Uint8ClampedArray(body, start, 4 * facts.width * facts.height);
  const image = new ImageData(pixels, facts.width, facts.height);
  return { ...facts, image, sound: new Float32Array(body, start + pixels.length) };
}

// Runs a job one at a time. Of the calls that come meanwhile, only one is left to run afterwards.
export function latestOnly(job) {
  let isBusy = false;
  let isWanted = false;
  return async function run() {
    isWanted = true;
    if (isBusy) return;
    isBusy = true;
    isWanted = false;
    try {
      await job();
    } finally {
      isBusy = false;
      if (isWanted) run();
    }
  };
}
