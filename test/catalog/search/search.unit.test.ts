import { expect, test } from 'vitest';
import { buildSearchIndex } from '../../../src/catalog/search/index.js';
import { aliasFor } from '../../../src/formats/index.js';

const tool = (name, description, properties = {}, category = 'custom') => ({
  name,
  description,
  category,
  inputSchema: { type: 'object', properties },
});

const index = await buildSearchIndex([
  tool('listHTTPHeaders', ''),
  tool('orders.refund', 'Refunds a payment.'),
  tool(
    'orders.refund_status',
    'Tells whether the refund of an order, any refund of orders, has gone through.',
  ),
  tool('delete_contact', 'Deletes a contact.'),
  tool('create_contact', 'Creates a contact.'),
  tool('convert', 'Converts units.', { to: { anyOf: [{ enum: ['celsius', 'fahrenheit'] }] } }),
  tool('ship', 'Ships.', {
    parcels: { items: { properties: { postcode: { description: 'Destination.' } } } },
  }),
  tool('open_page', 'Opens a page.', { url: {} }),
  tool('close_books', 'Closes the month.', {}, 'accounting'),
  tool('t_zh', '查询指定城市的天气预报'),
  tool('t_ja', 'ホテルの部屋を予約します'),
  tool('t_ko', '주식 가격을 조회합니다'),
  tool('t_th', 'แปลข้อความเป็นภาษาอังกฤษ'),
  tool('t_ru', 'Отправить сообщение пользователю'),
  tool('t_es', 'Calcula el préstamo de un vehículo'),
  tool('t_hi', 'मौसम की जानकारी'),
  tool('t_ar', 'يعرض حالة الطقس'),
  tool('t_he', 'הזמנת טיסה'),
  tool('t_bg', 'Наем на дом'),
  tool('t_tr', 'Işıkları açar'),
  tool('t_pl', 'Wysyła paczki'),
  tool('keep_going', 'Tries again.'),
]);
const all = () => true;
const top = (query) => index.search(query, 1, all)[0]?.name;

test.each([
  ['http header', 'listHTTPHeaders'],
  ['refunding payments', 'orders.refund'],
  ['Hi! Could you please remove that contact for me? Thanks so much.', 'delete_contact'],
  ['what is 20 degrees in Fahrenheit', 'convert'],
  ['postcode', 'ship'],
  ['have a look at https://example.com/a', 'open_page'],
  ['accounting', 'close_books'],
  ['北京明天天气怎么样？', 't_zh'],
  ['東京でﾎﾃﾙを探したい', 't_ja'],
  ['삼성 주식의 가격은?', 't_ko'],
  ['ช่วยแปลข้อความนี้', 't_th'],
  ['отправь сообщения', 't_ru'],
  ['PRESTAMOS para vehiculos', 't_es'],
  ['आज मौसम कैसा है', 't_hi'],
  ['ما هو طقس دبي', 't_ar'],
  ['מתי הטיסה', 't_he'],
  ['колко струват домове', 't_bg'],
  ['isiklari', 't_tr'],
  ['wysylam', 't_pl'],
  ['I keep trying, again and again, and it is going nowhere. Just convert the units.', 'convert'],
  ['try again', 'keep_going'],
])('%s finds %s', (query, name) => {
  expect(top(query)).toBe(name);
});

test('an exact name or alias comes first', () => {
  expect(top('orders.refund')).toBe('orders.refund');
  expect(top(aliasFor('orders.refund'))).toBe('orders.refund');
});

test('the request is found on either side of a long paste', () => {
  const paste = 'lorem ipsum '.repeat(100_000);
  expect([top(`convert ${paste}`), top(`${paste} convert`)]).toEqual(['convert', 'convert']);
});

test('tools that are not accepted take no place in the list', () => {
  const found = index.search('delete contact', 1, (name) => name !== 'delete_contact');
  expect(found).toEqual([{ name: 'create_contact', score: expect.any(Number) }]);
});

test('nothing matches nothing', async () => {
  for (const query of ['', '?!', 'zzzz', '\u0000', '__proto__'])
    expect(index.search(query, 5, all)).toEqual([]);
  expect((await buildSearchIndex([])).search('refund', 5, all)).toEqual([]);
});

test('building a large index lets other work run', async () => {
  let ran = false;
  setImmediate(() => {
    ran = true;
  });
  await buildSearchIndex(
    Array.from({ length: 3000 }, (_, n) => tool(`tool_${n}`, 'Does one thing of many.')),
  );
  expect(ran).toBe(true);
});

test('an updated index ranks as a new one would, reads no unchanged tool, and leaves the old one whole', async () => {
  let reads = 0;
  const watched = {
    get order() {
      reads++;
      return {};
    },
  };
  const kept = tool('refund', 'Refunds an order.', watched);
  const changed = tool('ship', 'Ships an order.');
  const first = await buildSearchIndex([kept, changed, tool('cancel', 'Cancels an order.')]);
  const tools = [tool('track', 'Tracks a parcel.'), kept, { ...changed, description: 'Sends a parcel.' }];
  const readsBefore = reads;
  const second = await first.updated(tools);
  expect([readsBefore > 0, reads]).toEqual([true, readsBefore]);

  const fresh = await buildSearchIndex(tools);
  for (const query of ['cancel my order', 'send a parcel', 'refund'])
    expect(second.search(query, 5, all)).toEqual(fresh.search(query, 5, all));
  expect(first.search('parcel', 5, all)).toEqual([]);
});
