/** wrangler.toml bundles fonts as Data modules. */
declare module "*.ttf" {
  const data: ArrayBuffer;
  export default data;
}
