import type { Translations } from './en.ts';

export const fr: Translations = {
  sendNow: 'Envoyer maintenant',
  resume: 'Reprendre',
  editWait: 'En attente de votre modification',
  offlineWait: 'En attente du serveur',
  rewriteWait: 'En attente de la modification de l’historique',
  interruptedWait: 'En attente de la récupération du tour interrompu par le serveur',
  retryingWait: 'Nouvel envoi jusqu’à la réponse du serveur',
  reconnecting: 'La connexion a été perdue. Reconnexion…',
  unsentMessages: 'Messages non envoyés',
  restore: 'Restaurer',
  discard: 'Supprimer',
  dismiss: 'Fermer',

  accepted: 'Accepté',
  'interaction-required': 'Votre réponse est requise',
  'result-observed': 'Terminé',
  failed: 'Échec',
  unknown: 'Aucun résultat observé',
  steerRead: 'Lu par l’agent',
  nothingToSteer:
    'Aucun tour n’était en cours, il n’y avait donc rien à piloter. Le texte est envoyé comme message.',
  steerReturned:
    'Le tour s’est terminé sans signe que l’agent ait lu votre steer ; le texte vous est donc rendu.',

  pendingFile: 'en attente',
  failedFile: 'échec',
  deletedFile: 'supprimé',
  outsideWorkspace: 'hors de l’espace de travail',
  showInChat: 'Voir dans le chat',
  partialList: 'Cette liste est partielle : l’historique plus ancien n’est pas chargé.',

  notSent: 'Non envoyé : {0}',
  notDownloaded: 'Non téléchargé : {0}',
  answerReturned: 'La question est close. Votre texte est conservé.',
  rewriteUnknown: 'Le serveur n’a pas répondu : on ne sait pas si l’opération a eu lieu.',
  removesLaterTurns: 'Les tours suivants ({0}) seront aussi supprimés. Continuer ?',
  conversationChanged: 'La conversation a changé. Réessayez.',
  conversationDeleted: 'Cette conversation n’est plus sur le serveur.',
  groupOff:
    'Turnkeep est désactivé pour la fonction « {0} » : il manque {1} à ce Hermes WebUI. Son propre code s’exécute à la place.',
  turnkeepOff: 'Turnkeep est désactivé et la page fonctionne comme sans lui. {0}',
  storageFull: 'le stockage est plein',
  storageProblem:
    'Les brouillons ne sont pas enregistrés dans ce navigateur ({0}). Le chat fonctionne toujours, mais un rechargement peut effacer ce que vous n’avez pas envoyé.',
  fileProblem:
    'La pièce jointe {1} n’est pas enregistrée dans ce navigateur ({0}). Envoyez-la avant de recharger la page.',
  recordProblem:
    'Un élément enregistré était endommagé et n’a pas pu être chargé. Tout le reste est conservé.',
  trapProblem: 'Turnkeep a redémarré après une erreur et a conservé vos brouillons ({0}).',
  sendProblem: 'Problème d’envoi ({0}). Si le message n’est pas arrivé, il est conservé ici.',
  stopProblem: 'Impossible d’arrêter la réponse : {0}',

  status: 'État de Turnkeep',
  refresh: 'Actualiser',
  close: 'Fermer',
  socketMode:
    'Connexion : un socket vers le proxy. Les messages arrivent une seule fois et les autres appareils sont suivis.',
  httpMode: 'Connexion : flux HTTP via le proxy, sans socket. Les messages arrivent une seule fois.',
  directMode:
    'Connexion : sans proxy. Si la réponse à un message est perdue, une décision peut être nécessaire.',
  conversations: 'Conversations',
  rows: 'Lignes',
  tickets: 'Tickets',
  turns: 'Tours',
  messages: 'Messages',
  notes: 'Notes',
  files: 'Fichiers',
  memory: 'Mémoire',
  decisions: 'Décisions récentes',
  decisionsHelp:
    'Elles ne contiennent ni texte de message, ni chemin, ni nom de fichier : vous pouvez les partager sans risque.',
  trace: 'Trace pour un rapport de bug',
  traceHelp:
    'Une trace contient votre texte : messages, brouillons et noms de fichiers. Elle reste sur cet appareil, sauf si vous la partagez. Lancez l’enregistrement, fermez ce panneau, reproduisez l’erreur, puis revenez télécharger la trace.',
  recordTrace: 'Enregistrer une trace',
  stopRecording: 'Arrêter l’enregistrement',
  downloadTrace: 'Télécharger la trace',
  recording: 'Enregistrement en cours.',
  recordingStopped: 'Enregistrement arrêté.',
  recordingFull: 'Enregistrement arrêté à la limite de {0} Mo.',
};
