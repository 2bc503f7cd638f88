import { seesWholeTenant } from '../audit/events.js';
import { Delivery, DeliveryQuery, Notification, NotificationInput } from '../contract/notifications.js';
import { Problem } from '../contract/problem.js';
import { IdParams, NameParams, PageQuery, pageOf } from '../contract/shapes.js';
import { listDeliveries, resendDelivery } from '../notifications/deliveries.js';
import {
  deleteNotification,
  listNotifications,
  putNotification,
  readNotification,
} from '../notifications/store.js';
import { header, IfMatchHeader } from './http/headers.js';
import { ADMIN, route, stored } from './http/route.js';

const one = { roles: ADMIN, params: NameParams };

export const notificationRoutes = [
  route(
    {
      path: 'PUT /v1/notifications/:name',
      operationId: 'putNotification',
      summary: 'Send events to a webhook, Slack or email',
      description: 'Events from now on are delivered at least once, with retries for three days.',
      ...one,
      headers: IfMatchHeader,
      body: NotificationInput,
      yaml: true,
      answer: Notification,
      statuses: [200, 201],
    },
    async (context) => {
      const { caller, params, body, request, reply } = context;
      if (!seesWholeTenant(caller)) {
        throw new Problem(
          'forbidden',
          'A notification covers all users. Use an admin key without `user_ids`.',
        );
      }
      const write = { name: params.name, input: body, ifMatch: header(request, 'if-match') };
      return stored(reply, await putNotification(context, caller, write));
    },
  ),

  route(
    {
      path: 'GET /v1/notifications',
      operationId: 'listNotifications',
      summary: 'List notifications',
      roles: ADMIN,
      query: PageQuery,
      answer: pageOf(Notification),
    },
    ({ db, caller, query }) => listNotifications(db, caller.tenant.id, query),
  ),

  route(
    {
      path: 'GET /v1/notifications/:name',
      operationId: 'getNotification',
      summary: 'Read a notification',
      ...one,
      answer: Notification,
    },
    ({ db, caller, params }) => readNotification(db, caller.tenant.id, params.name),
  ),

  route(
    {
      path: 'DELETE /v1/notifications/:name',
      operationId: 'deleteNotification',
      summary: 'Delete a notification and its deliveries',
      ...one,
    },
    ({ db, caller, params }) => deleteNotification(db, caller, params.name),
  ),

  route(
    {
      path: 'GET /v1/deliveries',
      operationId: 'listDeliveries',
      summary: 'List deliveries',
      description: 'The newest event first. They are kept for 30 days.',
      roles: ADMIN,
      query: DeliveryQuery,
      answer: pageOf(Delivery),
    },
    ({ db, caller, query }) => listDeliveries(db, caller.tenant.id, query),
  ),

  route(
    {
      path: 'POST /v1/deliveries/:id/resend',
      operationId: 'resendDelivery',
      summary: 'Send a delivery again',
      description: 'It keeps its id, and goes to where its notification points now.',
      roles: ADMIN,
      params: IdParams,
      answer: Delivery,
    },
    ({ db, caller, params }) => resendDelivery(db, caller, params.id),
  ),
];
