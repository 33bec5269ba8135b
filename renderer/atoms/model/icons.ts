import {
  AtSign,
  Box,
  Calendar,
  CircleCheck,
  Code,
  FileText,
  Folder,
  FolderKanban,
  Image,
  KeyRound,
  Link,
  type LucideIcon,
  MessageSquare,
  MessagesSquare,
  Paperclip,
  Sparkles,
  Tag,
  Target,
  User,
  Users,
  Video,
} from 'lucide-react';

const ICONS = new Map<string, LucideIcon>(
  Object.entries({
    task: CircleCheck,
    note: FileText,
    project: FolderKanban,
    person: User,
    contact: AtSign,
    room: MessagesSquare,
    thread: MessagesSquare,
    group: Users,
    community: Users,
    message: MessageSquare,
    file: Paperclip,
    image: Image,
    video: Video,
    folder: Folder,
    event: Calendar,
    link: Link,
    tag: Tag,
    goal: Target,
    code: Code,
    operator: Sparkles,
    secret: KeyRound,
  }),
);

export function iconOf(type: string): LucideIcon {
  return ICONS.get(type) ?? Box;
}
