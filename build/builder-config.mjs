/** @type {import('electron-builder').Configuration} */
export const builderConfig = {
  appId: 'me.worklyn.companion',
  // biome-ignore lint/suspicious/noTemplateCurlyInString: electron-builder fills these in
  artifactName: '${name}-${version}-${os}-${arch}.${ext}',
  directories: { output: 'release', buildResources: 'build/icons' },
  files: ['dist/{main,preload,renderer}/**', '!**/node_modules/**'],
  npmRebuild: false,
  publish: null,
  electronLanguages: ['en-US', 'en'],
  electronFuses: {
    runAsNode: false,
    enableNodeOptionsEnvironmentVariable: false,
    enableNodeCliInspectArguments: false,
    grantFileProtocolExtraPrivileges: false,
    loadBrowserProcessSpecificV8Snapshot: false,
    enableEmbeddedAsarIntegrityValidation: true,
    onlyLoadAppFromAsar: true,
    // The app keeps no cookies, and this would ask for the keyring at every start.
    enableCookieEncryption: false,
    resetAdHocDarwinSignature: true,
  },
  linux: {
    target: ['deb', 'AppImage', 'tar.gz'],
    executableName: 'worklyn-companion',
    category: 'Office',
    maintainer: 'Worklyn Companion maintainers',
  },
  mac: { target: 'dmg', category: 'public.app-category.productivity' },
  win: { target: 'nsis' },
  nsis: { oneClick: true, perMachine: false, deleteAppDataOnUninstall: false },
};
