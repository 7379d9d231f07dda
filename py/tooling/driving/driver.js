// The page's half of `driver.py`.
window.driver = {
  async start(url) {
    window.centroidal = await import(url);
    await centroidal.engine.start().ready;
  },

  async put(name, text, arrayCount) {
    const files = [...document.querySelector("input").files];
    const arrays = await Promise.all(
      files.splice(files.length - arrayCount).map(async (file) => {
        const type = file.name.replace(/^\d+\.(.)/, (_, initial) => initial.toUpperCase());
        return new window[`${type}Array`](await file.arrayBuffer());
      }),
    );
    window[name] = JSON.parse(
      text,
      (_, item) => arrays[item?.$array] ?? files[item?.$file] ?? item,
    );
  },

  async result(task, session) {
    for await (const { type, value } of centroidal.engine.events(task, options, { session })) {
      if (type === "result") return value;
    }
  },

  async call(task, session) {
    try {
      const result = await this.result(task, session ?? undefined);
      const arrays = [];
      const text = JSON.stringify(result, (_, item) => {
        if (!ArrayBuffer.isView(item)) return item;
        const dtype = item.constructor.name.replace("Array", "").toLowerCase();
        return { $array: arrays.push([dtype, new Uint8Array(item.buffer).toBase64()]) - 1 };
      });
      return { text, arrays };
    } catch (error) {
      return { error: [error.message, error.detail].filter(Boolean).join("\n") };
    }
  },
};
