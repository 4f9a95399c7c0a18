import type { Translations } from './en.ts';

export const it: Translations = {
  sendNow: 'Invia ora',
  resume: 'Riprendi',
  editWait: 'In attesa della tua modifica',
  offlineWait: 'In attesa del server',
  rewriteWait: 'In attesa della modifica della cronologia',
  interruptedWait: 'In attesa che il server recuperi il turno interrotto',
  retryingWait: 'Nuovo invio finché il server non risponde',
  reconnecting: 'Connessione persa. Riconnessione…',
  unsentMessages: 'Messaggi non inviati',
  restore: 'Ripristina',
  discard: 'Scarta',
  dismiss: 'Chiudi',

  accepted: 'Accettato',
  'interaction-required': 'Serve il tuo intervento',
  'result-observed': 'Fatto',
  failed: 'Non riuscito',
  unknown: 'Nessun risultato rilevato',
  steerRead: 'Letto dall’agente',
  nothingToSteer:
    'Nessun turno era in corso, quindi non c’era nulla da correggere. Il testo viene inviato come messaggio.',
  steerReturned:
    'Il turno è finito senza segni che l’agente abbia letto il tuo steer, quindi il testo ti è stato restituito.',

  pendingFile: 'in sospeso',
  failedFile: 'non riuscito',
  deletedFile: 'eliminato',
  outsideWorkspace: 'fuori dal workspace',
  showInChat: 'Mostra in chat',
  partialList: 'L’elenco è parziale: la cronologia meno recente non è stata caricata.',

  notSent: 'Non inviato: {0}',
  notDownloaded: 'Non scaricato: {0}',
  answerReturned: 'La domanda è chiusa. Il tuo testo è stato conservato.',
  rewriteUnknown: 'Il server non ha risposto, quindi non si sa se la modifica sia avvenuta.',
  removesLaterTurns: 'Verranno rimossi anche i turni successivi ({0}). Continuare?',
  conversationChanged: 'La conversazione è cambiata. Riprova.',
  conversationDeleted: 'Questa conversazione non è più sul server.',
  groupOff:
    'Turnkeep è disattivato per la funzione «{0}»: questo Hermes WebUI non dispone di {1}. Viene eseguito il suo codice originale.',
  turnkeepOff: 'Turnkeep è disattivato e la pagina funziona come farebbe senza. {0}',
  storageFull: 'spazio di archiviazione esaurito',
  storageProblem:
    'Le bozze non vengono salvate in questo browser ({0}). La chat funziona ancora, ma ricaricando potresti perdere ciò che non hai inviato.',
  fileProblem: 'L’allegato {1} non viene salvato in questo browser ({0}). Invialo prima di ricaricare.',
  recordProblem:
    'Un elemento salvato era danneggiato e non è stato possibile caricarlo. Tutto il resto è conservato.',
  trapProblem: 'Turnkeep si è riavviato dopo un errore e ha conservato le tue bozze ({0}).',
  sendProblem: 'Problema di invio ({0}). Se il messaggio non è arrivato, resta qui.',
  stopProblem: 'Impossibile interrompere la risposta: {0}',

  status: 'Stato di Turnkeep',
  refresh: 'Aggiorna',
  close: 'Chiudi',
  socketMode:
    'Connessione: un socket verso il proxy. I messaggi arrivano una sola volta e le modifiche degli altri dispositivi sono mostrate.',
  httpMode: 'Connessione: flussi HTTP tramite il proxy, senza socket. I messaggi arrivano una sola volta.',
  directMode: 'Connessione: nessun proxy. Se la risposta a un messaggio va persa, può servire una decisione.',
  conversations: 'Conversazioni',
  rows: 'Righe',
  tickets: 'Ticket',
  turns: 'Turni',
  messages: 'Messaggi',
  notes: 'Note',
  files: 'File',
  memory: 'Memoria',
  decisions: 'Decisioni recenti',
  decisionsHelp:
    'Non contengono testo dei messaggi, percorsi o nomi di file, quindi puoi condividerle senza rischi.',
  trace: 'Traccia per segnalare un bug',
  traceHelp:
    'Una traccia contiene i tuoi testi: messaggi, bozze e nomi di file. Resta su questo dispositivo, a meno che tu non la condivida. Avvia la registrazione, chiudi questo pannello, riproduci l’errore, poi torna qui e scarica la traccia.',
  recordTrace: 'Registra traccia',
  stopRecording: 'Ferma registrazione',
  downloadTrace: 'Scarica traccia',
  recording: 'Registrazione in corso.',
  recordingStopped: 'Registrazione interrotta.',
  recordingFull: 'Registrazione interrotta al limite di {0} MB.',
};
