/** Paths in the profile. Backups lie outside the workspace's folder, so that they outlive its loss. */
export const LOCAL_FOLDER = 'local';
export const BACKUPS_FOLDER = 'backups';

/** Paths in the workspace's folder, as a backup lists them. */
export const WORKLYN_DATABASE = 'worklyn.sqlite';
export const UPLOADS = 'files';
export const IRENE_FOLDER = 'irene';
export const IRENE_DATABASE = 'irene/irene.sqlite';
export const IRENE_SESSIONS = 'irene/sessions';
export const DATABASES = [WORKLYN_DATABASE, IRENE_DATABASE];
/** Holds a backup's id from the first write of its restore until the last. */
export const RESTORING_MARK = 'restoring';
/** Exists from a recovery until what the replica has beyond it has been queued. */
export const PUT_BACK_MARK = 'put-back';
