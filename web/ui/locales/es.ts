import type { Translations } from './en.ts';

export const es: Translations = {
  sendNow: 'Enviar ahora',
  resume: 'Reanudar',
  offlineWait: 'Esperando al servidor',
  rewriteWait: 'Esperando a que cambie el historial',
  interruptedWait: 'Esperando a que el servidor recupere el turno interrumpido',
  unsentMessages: 'Mensajes no enviados',
  restore: 'Restaurar',
  discard: 'Descartar',
  dismiss: 'Cerrar',

  accepted: 'Aceptado',
  'interaction-required': 'Necesita tu respuesta',
  'result-observed': 'Hecho',
  unknown: 'Sin resultado observado',
  nothingToSteer: 'No había ningún turno en curso, así que no había nada que dirigir. Se envía como mensaje.',
  steerReturned:
    'El turno terminó sin indicios de que el agente leyera tu steer, así que se te ha devuelto el texto.',

  pendingFile: 'pendiente',
  failedFile: 'fallido',
  deletedFile: 'eliminado',
  outsideWorkspace: 'fuera del espacio de trabajo',
  showInChat: 'Ver en el chat',
  partialList: 'Esta lista es parcial: no se ha cargado el historial anterior.',

  notSent: 'No enviado: {0}',
  notDownloaded: 'No descargado: {0}',
  conversationChanged: 'La conversación ha cambiado. Inténtalo de nuevo.',
  conversationDeleted: 'Esta conversación ya no está en el servidor.',
  groupOff:
    'Turnkeep está desactivado para la función «{0}»: este Hermes WebUI no tiene {1}. En su lugar se ejecuta su propio código.',
  turnkeepOff: 'Turnkeep está desactivado y la página funciona como lo hace sin él. {0}',
  storageFull: 'el almacenamiento está lleno',
  storageProblem:
    'Los borradores no se están guardando en este navegador ({0}). El chat sigue funcionando, pero al recargar podrías perder lo que no hayas enviado.',
  fileProblem: 'El adjunto {1} no se está guardando en este navegador ({0}). Envíalo antes de recargar.',
  recordProblem: 'Un elemento guardado estaba dañado y no se pudo cargar. Todo lo demás se conserva.',
  trapProblem: 'Turnkeep se reinició tras un fallo y conservó tus borradores ({0}).',
  sendProblem: 'Problema al enviar ({0}). Si el mensaje no llegó, se conserva aquí.',
  stopProblem: 'No se pudo detener la respuesta: {0}',

  status: 'Estado de Turnkeep',
  refresh: 'Actualizar',
  close: 'Cerrar',
  conversations: 'Conversaciones',
  rows: 'Filas',
  tickets: 'Tickets',
  turns: 'Turnos',
  messages: 'Mensajes',
  notes: 'Notas',
  files: 'Archivos',
  memory: 'Memoria',
  decisions: 'Decisiones recientes',
  decisionsHelp:
    'No contienen texto de mensajes, rutas ni nombres de archivo, así que puedes compartirlas sin riesgo.',
  trace: 'Traza para un informe de error',
  traceHelp:
    'Una traza contiene tu texto: mensajes, borradores y nombres de archivo. Se queda en este dispositivo a menos que la compartas. Inicia la grabación, cierra este panel, reproduce el fallo y vuelve para descargar la traza.',
  recordTrace: 'Grabar traza',
  stopRecording: 'Detener grabación',
  downloadTrace: 'Descargar traza',
  recording: 'Grabando.',
  recordingStopped: 'Grabación detenida.',
  recordingFull: 'La grabación se detuvo en el límite de {0} MB.',
};
