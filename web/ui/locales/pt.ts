import type { Translations } from './en.ts';

export const pt: Translations = {
  sendNow: 'Enviar agora',
  resume: 'Retomar',
  offlineWait: 'Aguardando o servidor',
  rewriteWait: 'Aguardando a alteração do histórico',
  interruptedWait: 'Aguardando o servidor recuperar o turno interrompido',
  unsentMessages: 'Mensagens não enviadas',
  restore: 'Restaurar',
  discard: 'Descartar',
  dismiss: 'Dispensar',

  accepted: 'Aceito',
  'interaction-required': 'Precisa da sua resposta',
  'result-observed': 'Concluído',
  unknown: 'Nenhum resultado observado',
  nothingToSteer:
    'Nenhum turno estava em andamento, então não havia o que direcionar. O texto segue como mensagem.',
  steerReturned:
    'O turno terminou sem sinal de que o agente leu seu steer, então o texto foi devolvido a você.',

  pendingFile: 'pendente',
  failedFile: 'falhou',
  deletedFile: 'excluído',
  outsideWorkspace: 'fora do workspace',
  showInChat: 'Mostrar no chat',
  partialList: 'Esta lista é parcial: o histórico mais antigo não foi carregado.',

  notSent: 'Não enviado: {0}',
  notDownloaded: 'Não baixado: {0}',
  conversationChanged: 'A conversa mudou. Tente novamente.',
  conversationDeleted: 'Esta conversa não está mais no servidor.',
  groupOff:
    'O Turnkeep está desativado para o recurso “{0}”: este Hermes WebUI não tem {1}. O código original é executado no lugar.',
  turnkeepOff: 'O Turnkeep está desativado, e a página funciona como funcionaria sem ele. {0}',
  storageFull: 'o armazenamento está cheio',
  storageProblem:
    'Os rascunhos não estão sendo salvos neste navegador ({0}). O chat continua funcionando, mas ao recarregar você pode perder o que não enviou.',
  fileProblem: 'O anexo {1} não está sendo salvo neste navegador ({0}). Envie-o antes de recarregar.',
  recordProblem: 'Um item salvo estava corrompido e não pôde ser carregado. Todo o resto foi mantido.',
  trapProblem: 'O Turnkeep reiniciou após uma falha e manteve seus rascunhos ({0}).',
  sendProblem: 'Problema ao enviar ({0}). Se a mensagem não chegou, ela fica guardada aqui.',
  stopProblem: 'Não foi possível parar a resposta: {0}',

  status: 'Status do Turnkeep',
  refresh: 'Atualizar',
  close: 'Fechar',
  conversations: 'Conversas',
  rows: 'Linhas',
  tickets: 'Tickets',
  turns: 'Turnos',
  messages: 'Mensagens',
  notes: 'Notas',
  files: 'Arquivos',
  memory: 'Memória',
  decisions: 'Decisões recentes',
  decisionsHelp:
    'Elas não contêm texto de mensagens, caminhos nem nomes de arquivos, então é seguro compartilhá-las.',
  trace: 'Rastreamento para relatar um bug',
  traceHelp:
    'Um rastreamento contém seu texto: mensagens, rascunhos e nomes de arquivos. Ele fica neste dispositivo, a menos que você o compartilhe. Inicie a gravação, feche este painel, reproduza a falha e volte para baixar o rastreamento.',
  recordTrace: 'Gravar rastreamento',
  stopRecording: 'Parar gravação',
  downloadTrace: 'Baixar rastreamento',
  recording: 'Gravando.',
  recordingStopped: 'Gravação interrompida.',
  recordingFull: 'A gravação parou no limite de {0} MB.',
};
