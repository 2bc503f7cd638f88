// English words that say little of what is wanted. Tools' descriptions seldom hold them, so rarity would overrate them.
import { stem } from 'porter2';

/** They carry a sentence's grammar or courtesy, and are not indexed. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about also am an and any are as at be been being but by can could d did do does for from had has have he hello her
  hey hi him his how i if im in into is it its just kindly let like ll m may me might must my need of on or our please
  re really s shall she should so some such t than thank thanks that the their them then there these they this those to
  us ve very want was we were what when where which while who whom why will wish with would you your`.split(
    /\s+/,
  ),
);

/** People talk around a request in these, but a tool may be about any of them, so they only count for less. */
export const EVERYDAY_STEMS: ReadonlySet<string> = new Set(
  `able actually after afternoon again ago ahead almost already always another anyone anything anyway appreciate around
  ask assist away awesome back bad basically because before believe bit both came cannot certain come couldn couple curious
  dear decide definitely didn different doesn doing don done down during each easy either else enough especially even ever
  every everyone everything excited exactly far feel few fine friend give given glad go going gone good got great guess
  happen happy hear heard help here honest hope however idea important interested isn keep kind knew know last later little
  long look lot love many maybe mean mind moment more morning most much myself neither never next nice night no not nothing now
  off often ok okay once one only other out over own perhaps possible pretty probably provide put quick quite rather ready
  right said same say see seem several since someone something soon sorry sound specific still stuff sure take talk tell
  thing think though thought through together told too try understand until up use way well went whether without won wonder
  work wouldn yeah yes yet`
    .split(/\s+/)
    .map((word) => stem(word)),
);
