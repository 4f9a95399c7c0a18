import type { Translations } from './en.ts';

export const pl: Translations = {
  sendNow: 'Wyślij teraz',
  resume: 'Wznów',
  editWait: 'Czeka na Twoją edycję',
  offlineWait: 'Oczekiwanie na serwer',
  rewriteWait: 'Oczekiwanie na zmianę historii',
  interruptedWait: 'Oczekiwanie, aż serwer odzyska przerwaną turę',
  retryingWait: 'Ponowne wysyłanie, aż serwer odpowie',
  reconnecting: 'Połączenie zostało przerwane. Ponowne łączenie…',
  unsentMessages: 'Niewysłane wiadomości',
  restore: 'Przywróć',
  discard: 'Odrzuć',
  dismiss: 'Zamknij',

  accepted: 'Przyjęto',
  'interaction-required': 'Wymaga Twojej odpowiedzi',
  'result-observed': 'Gotowe',
  failed: 'Niepowodzenie',
  unknown: 'Nie odnotowano wyniku',
  steerRead: 'Przeczytane przez agenta',
  nothingToSteer:
    'Żadna tura nie trwała, więc nie było czego korygować. Tekst zostanie wysłany jako wiadomość.',
  steerReturned:
    'Tura zakończyła się bez oznak, że agent przeczytał Twoją korektę, więc tekst wraca do Ciebie.',

  pendingFile: 'oczekuje',
  failedFile: 'niepowodzenie',
  deletedFile: 'usunięty',
  outsideWorkspace: 'poza obszarem roboczym',
  showInChat: 'Pokaż w czacie',
  partialList: 'Lista jest niepełna: starsza historia nie została wczytana.',

  notSent: 'Nie wysłano: {0}',
  notDownloaded: 'Nie pobrano: {0}',
  answerReturned: 'Pytanie zostało zamknięte. Twój tekst został zachowany.',
  rewriteUnknown: 'Serwer nie odpowiedział, więc nie wiadomo, czy zmiana została wprowadzona.',
  removesLaterTurns: 'Późniejsze tury ({0}) również zostaną usunięte. Kontynuować?',
  conversationChanged: 'Konwersacja się zmieniła. Spróbuj ponownie.',
  conversationDeleted: 'Tej konwersacji nie ma już na serwerze.',
  groupOff:
    'Turnkeep jest wyłączony dla funkcji „{0}”: w tym Hermes WebUI brakuje {1}. Zamiast niego działa własny kod strony.',
  turnkeepOff: 'Turnkeep jest wyłączony, a strona działa tak jak bez niego. {0}',
  storageFull: 'brak miejsca na dane',
  storageProblem:
    'Szkice nie są zapisywane w tej przeglądarce ({0}). Czat nadal działa, ale po odświeżeniu strony możesz utracić niewysłaną treść.',
  fileProblem:
    'Załącznik {1} nie jest zapisywany w tej przeglądarce ({0}). Wyślij go przed odświeżeniem strony.',
  recordProblem:
    'Jeden zapisany element był uszkodzony i nie udało się go wczytać. Cała reszta została zachowana.',
  trapProblem: 'Turnkeep uruchomił się ponownie po błędzie i zachował Twoje szkice ({0}).',
  sendProblem: 'Problem z wysyłaniem ({0}). Jeśli wiadomość nie dotarła, zostanie zachowana tutaj.',
  stopProblem: 'Nie udało się zatrzymać odpowiedzi: {0}',

  status: 'Stan Turnkeep',
  refresh: 'Odśwież',
  close: 'Zamknij',
  socketMode:
    'Połączenie: jedno gniazdo do proxy. Wiadomości docierają dokładnie raz, a zmiany z innych urządzeń są widoczne.',
  httpMode: 'Połączenie: strumienie HTTP przez proxy, bez gniazda. Wiadomości docierają dokładnie raz.',
  directMode: 'Połączenie: bez proxy. Jeśli odpowiedź na wiadomość zaginie, może być potrzebna decyzja.',
  conversations: 'Konwersacje',
  rows: 'Wiersze',
  tickets: 'Bilety',
  turns: 'Tury',
  messages: 'Wiadomości',
  notes: 'Notatki',
  files: 'Pliki',
  memory: 'Pamięć',
  decisions: 'Ostatnie decyzje',
  decisionsHelp:
    'Nie zawierają treści wiadomości, ścieżek ani nazw plików, więc można je bezpiecznie udostępniać.',
  trace: 'Ślad do zgłoszenia błędu',
  traceHelp:
    'Ślad zawiera Twój tekst: wiadomości, szkice i nazwy plików. Pozostaje na tym urządzeniu, chyba że go udostępnisz. Rozpocznij rejestrowanie, zamknij ten panel, wywołaj błąd, a potem wróć i pobierz ślad.',
  recordTrace: 'Rejestruj ślad',
  stopRecording: 'Zatrzymaj rejestrowanie',
  downloadTrace: 'Pobierz ślad',
  recording: 'Trwa rejestrowanie.',
  recordingStopped: 'Rejestrowanie zatrzymane.',
  recordingFull: 'Rejestrowanie zatrzymane po osiągnięciu limitu {0} MB.',
};
