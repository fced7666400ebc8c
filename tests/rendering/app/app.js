// A client-rendered shop. The server sends the same empty shell for every route.
const loading = (url) => ({
  data: () => ({ found: null }),
  async created() {
    this.found = await (await fetch(url(this.$route))).json();
    document.title = this.found.name;
  },
});

const routes = [
  {
    path: "/",
    component: {
      ...loading(() => "/api/teas"),
      template: `<ul v-if="found"><li v-for="id in found.ids"><router-link :to="'/tea/' + id">Tea {{ id }}</router-link></li></ul>`,
    },
  },
  {
    path: "/tea/:id",
    component: { ...loading((route) => `/api/tea/${route.params.id}`), template: `<p v-if="found">{{ found.notes }}</p>` },
  },
  { path: "/about", component: () => import("/about.js") },
];

Vue.createApp({ template: `<nav><router-link to="/about">About</router-link></nav><router-view />` })
  .use(VueRouter.createRouter({ history: VueRouter.createWebHistory(), routes }))
  .mount("#app");
