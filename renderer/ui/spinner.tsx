import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './spinner.module.css';

export function Spinner(): ReactNode {
  return <LoaderCircle size={14} className={styles.spinner} />;
}
