import { desk } from "../lib/desk.js";

/**
 * The console's screens, by the first part of the address: `#/inbox`. Each module's default export takes
 * `{ element, parts, query, signal }` and fills the element. `signal` aborts when the screen is left.
 */
export const SCREENS = {
  inbox: {
    label: "Inbox",
    volunteers: true,
    count: ({ waiting }) => waiting,
    icon: "M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5",
    load: () => import("./inbox.js"),
  },
  conversations: {
    label: "Conversations",
    volunteers: true,
    icon: "M4 5h16v11H10l-4 4v-4H4zM8 9h8M8 12h5",
    load: () => import("./conversations.js"),
  },
  articles: {
    label: "Articles",
    icon: "M6 3h8l4 4v14H6zM14 3v4h4M9 12h6M9 16h6",
    load: () => import("./articles.js"),
  },
  gaps: {
    label: "Gaps",
    icon: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 17v.01",
    load: () => import("./gaps.js"),
  },
  sources: {
    label: "Sources",
    icon: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18",
    load: () => import("./sources.js"),
  },
  feedback: {
    label: "Feedback",
    count: ({ feedback }) => feedback,
    icon: "M7 11v9H4v-9zM7 11l4-7c2 0 2.5 1.5 2 3.5L12.5 10H19l1 2-2 8H7",
    load: () => import("./feedback.js"),
  },
  reports: {
    label: "Reports",
    when: () => desk.features.map,
    icon: "M12 21s7-6 7-11a7 7 0 0 0-14 0c0 5 7 11 7 11M12 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
    load: () => import("./reports.js"),
  },
  dashboard: {
    label: "Dashboard",
    icon: "M4 4v16h16M9 16v-5M13 16V7M17 16v-3",
    load: () => import("./dashboard.js"),
  },
  members: {
    label: "Members",
    icon: "M9 4a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M3 20a6 6 0 0 1 12 0M16 4.5a3.5 3.5 0 0 1 0 6M18 15a6 6 0 0 1 3 5",
    load: () => import("./members.js"),
  },
  staff: {
    label: "Staff",
    icon: "M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM9 12l2 2 4-4",
    load: () => import("./staff.js"),
  },
  contacts: {
    label: "Contacts",
    icon: "M5 4h4l2 5-2.5 1.5a11 11 0 0 0 5 5L15 13l5 2v4l-1 1C11 20 4 13 4 5z",
    load: () => import("./contacts.js"),
  },
  settings: {
    label: "Settings",
    icon: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4M9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
    load: () => import("./settings.js"),
  },
  wording: {
    label: "Wording",
    icon: "M4 6h10M9 4v2M12 6c-1 4-4 7-7 8M7 9c1 2 3 4 5 5M12 20l4-9 4 9M13.5 17h5",
    load: () => import("./wording.js"),
  },
  status: {
    label: "Status",
    volunteers: true,
    icon: "M3 12h4l3-7 4 14 3-7h4",
    load: () => import("./status.js"),
  },
};
