export const THEMES = ['system', 'light', 'dark'] as const;

export function savedTheme(): string {
  return localStorage.getItem('theme') ?? 'system';
}

export function applyTheme(theme: string = savedTheme()): void {
  localStorage.setItem('theme', theme);
  document.documentElement.dataset.theme = theme;
}
