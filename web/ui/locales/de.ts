import type { Translations } from './en.ts';

export const de: Translations = {
  sendNow: 'Jetzt senden',
  resume: 'Fortsetzen',
  editWait: 'Wartet auf deine Änderung',
  offlineWait: 'Warten auf den Server',
  rewriteWait: 'Warten auf die Änderung des Verlaufs',
  interruptedWait: 'Warten, bis der Server den unterbrochenen Durchgang wiederherstellt',
  retryingWait: 'Wird erneut gesendet, bis der Server antwortet',
  reconnecting: 'Die Verbindung wurde unterbrochen. Sie wird wiederhergestellt…',
  unsentMessages: 'Nicht gesendete Nachrichten',
  restore: 'Wiederherstellen',
  discard: 'Verwerfen',
  dismiss: 'Ausblenden',

  accepted: 'Angenommen',
  'interaction-required': 'Ihre Eingabe ist nötig',
  'result-observed': 'Fertig',
  failed: 'Fehlgeschlagen',
  unknown: 'Kein Ergebnis erkannt',
  steerRead: 'Vom Agenten gelesen',
  nothingToSteer:
    'Es lief kein Durchgang, also gab es nichts zu steuern. Der Text wird als Nachricht gesendet.',
  steerReturned:
    'Der Durchgang endete ohne Hinweis darauf, dass der Agent Ihren Steer gelesen hat. Sie erhalten den Text daher zurück.',

  pendingFile: 'ausstehend',
  failedFile: 'fehlgeschlagen',
  deletedFile: 'gelöscht',
  outsideWorkspace: 'außerhalb des Workspace',
  showInChat: 'Im Chat zeigen',
  partialList: 'Diese Liste ist unvollständig: Der ältere Verlauf ist nicht geladen.',

  notSent: 'Nicht gesendet: {0}',
  notDownloaded: 'Nicht heruntergeladen: {0}',
  answerReturned: 'Die Frage ist geschlossen. Dein Text bleibt erhalten.',
  rewriteUnknown: 'Der Server hat nicht geantwortet. Ob die Änderung wirksam ist, ist unbekannt.',
  removesLaterTurns: 'Dadurch werden auch die späteren Runden ({0}) entfernt. Fortfahren?',
  conversationChanged: 'Der Chat hat sich geändert. Versuchen Sie es erneut.',
  conversationDeleted: 'Dieser Chat ist nicht mehr auf dem Server.',
  groupOff:
    'Turnkeep ist für die Funktion „{0}“ deaktiviert: In dieser Hermes WebUI fehlt {1}. Stattdessen läuft ihr eigener Code.',
  turnkeepOff: 'Turnkeep ist deaktiviert, und die Seite funktioniert wie ohne Turnkeep. {0}',
  storageFull: 'der Speicher ist voll',
  storageProblem:
    'Entwürfe werden in diesem Browser nicht gespeichert ({0}). Der Chat funktioniert weiter, aber beim Neuladen kann Ungesendetes verloren gehen.',
  fileProblem:
    'Der Anhang {1} wird in diesem Browser nicht gespeichert ({0}). Senden Sie ihn, bevor Sie die Seite neu laden.',
  recordProblem:
    'Ein gespeicherter Eintrag war beschädigt und konnte nicht geladen werden. Alles andere bleibt erhalten.',
  trapProblem: 'Turnkeep wurde nach einem Fehler neu gestartet und hat Ihre Entwürfe behalten ({0}).',
  sendProblem:
    'Problem beim Senden ({0}). Falls die Nachricht nicht angekommen ist, bleibt sie hier erhalten.',
  stopProblem: 'Die Antwort konnte nicht gestoppt werden: {0}',

  status: 'Turnkeep-Status',
  refresh: 'Aktualisieren',
  close: 'Schließen',
  socketMode:
    'Verbindung: ein Socket zum Proxy. Nachrichten kommen genau einmal an, und Änderungen anderer Geräte werden angezeigt.',
  httpMode: 'Verbindung: HTTP-Streams über den Proxy, ohne Socket. Nachrichten kommen genau einmal an.',
  directMode:
    'Verbindung: kein Proxy. Geht die Antwort auf eine Nachricht verloren, kann eine Entscheidung nötig sein.',
  conversations: 'Chats',
  rows: 'Zeilen',
  tickets: 'Tickets',
  turns: 'Durchgänge',
  messages: 'Nachrichten',
  notes: 'Notizen',
  files: 'Dateien',
  memory: 'Arbeitsspeicher',
  decisions: 'Letzte Entscheidungen',
  decisionsHelp:
    'Sie enthalten weder Nachrichtentext noch Pfade oder Dateinamen und lassen sich daher bedenkenlos teilen.',
  trace: 'Trace für einen Fehlerbericht',
  traceHelp:
    'Ein Trace enthält Ihren Text: Nachrichten, Entwürfe und Dateinamen. Er bleibt auf diesem Gerät, sofern Sie ihn nicht teilen. Starten Sie die Aufzeichnung, schließen Sie dieses Fenster und lösen Sie den Fehler aus. Kehren Sie dann zurück und laden Sie den Trace herunter.',
  recordTrace: 'Trace aufzeichnen',
  stopRecording: 'Aufzeichnung stoppen',
  downloadTrace: 'Trace herunterladen',
  recording: 'Aufzeichnung läuft.',
  recordingStopped: 'Aufzeichnung gestoppt.',
  recordingFull: 'Die Aufzeichnung wurde beim Limit von {0} MB gestoppt.',
};
