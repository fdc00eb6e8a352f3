// How a kernel tells its page what it is doing. The channel reaches the site's other tabs too.
export const HERE = new URL(".", import.meta.url);
export const statusChannel = () => new BroadcastChannel(`status ${HERE.pathname}`);
export const megabytes = (bytes) => Math.ceil(bytes / 1e6);

const channel = statusChannel();

// `key` names a text of messages.json, and null clears the status.
export const announce = (key, values = {}) => channel.postMessage({ key, values });
