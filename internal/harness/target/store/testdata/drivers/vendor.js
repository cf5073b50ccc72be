// Handles each event with one driver and its default settings: vendor.js DRIVER URL EVENT...
import assert from "node:assert";
import process from "node:process";

const [name, url, ...events] = process.argv.slice(2);
const driver = await import(name);
const script = "return redis.call('DEL', KEYS[1])";

async function transact(pool, take, run, placeholders) {
  for (const [i, event] of events.entries()) {
    const db = await pool[take]();
    await db.query("BEGIN");
    await db[run](`INSERT INTO seen VALUES (${placeholders})`, [event, 3 - i, i % 2 ? "it's \\" : null]);
    await db.query("UPDATE seen SET amount = amount + 1");
    await db.query("COMMIT");
    db.release();
  }
  await pool.end();
}

// The Redis drivers share one connection, so here all events run at once.
const vendors = {
  pg: () => transact(new driver.Pool({ connectionString: url }), "connect", "query", "$1, $2, $3"),
  "mysql2/promise": () => transact(driver.createPool(url), "getConnection", "execute", "?, ?, ?"),
  async ioredis() {
    const redis = new driver.Redis(url);
    redis.defineCommand("forget", { numberOfKeys: 1, lua: script });
    await Promise.all(events.map(async (event) => {
      assert.equal(await redis.set(event, 1, "NX", "EX", 60), "OK");
      await redis.multi().incrby(event, 2).expire(event, 60).exec();
      assert.equal(await redis.forget(event), 1);
    }));
    await redis.quit();
  },
  async redis() {
    const redis = await driver.createClient({ url }).connect();
    await Promise.all(events.map(async (event) => {
      assert.equal(await redis.sendCommand(["SET", event, "1", "NX", "EX", "60"]), "OK");
      await redis.multi().incrBy(event, 2).expire(event, 60).exec();
      assert.equal(await redis.eval(script, { keys: [event] }), 1);
    }));
    await redis.close();
  },
};
await vendors[name]();
