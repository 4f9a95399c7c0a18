import type { Translations } from './en.ts';

export const ja: Translations = {
  sendNow: '今すぐ送信',
  resume: '再開',
  offlineWait: 'サーバーを待っています',
  rewriteWait: '履歴の変更を待っています',
  interruptedWait: '中断されたターンをサーバーが復旧するのを待っています',
  unsentMessages: '未送信のメッセージ',
  restore: '復元',
  discard: '破棄',
  dismiss: '閉じる',

  accepted: '受付済み',
  'interaction-required': '入力が必要です',
  'result-observed': '完了',
  unknown: '結果は未確認',
  nothingToSteer: '実行中のターンがなく、ステアする対象がありませんでした。メッセージとして送信します。',
  steerReturned:
    'エージェントがステアを読んだことを確認できないままターンが終了したため、テキストを戻しました。',

  pendingFile: '保留中',
  failedFile: '失敗',
  deletedFile: '削除済み',
  outsideWorkspace: 'ワークスペース外',
  showInChat: 'チャットで表示',
  partialList: 'この一覧は一部のみです。古い履歴が読み込まれていません。',

  notSent: '送信されませんでした: {0}',
  notDownloaded: 'ダウンロードされませんでした: {0}',
  conversationChanged: '会話が変更されました。もう一度お試しください。',
  conversationDeleted: 'この会話はサーバー上にもう存在しません。',
  groupOff:
    '「{0}」機能では Turnkeep は無効です。この Hermes WebUI には {1} がありません。代わりに本来のコードが動作します。',
  turnkeepOff: 'Turnkeep は無効です。ページは Turnkeep がない場合と同じように動作します。{0}',
  storageFull: 'ストレージがいっぱいです',
  storageProblem:
    '下書きはこのブラウザーに保存されていません（{0}）。チャットは使えますが、再読み込みすると未送信の内容が失われることがあります。',
  fileProblem:
    '添付ファイル {1} はこのブラウザーに保存されていません（{0}）。再読み込みする前に送信してください。',
  recordProblem: '保存済みの項目が 1 件破損しており、読み込めませんでした。その他はすべて保持されています。',
  trapProblem: '障害が発生したため Turnkeep を再起動しました。下書きは保持されています（{0}）。',
  sendProblem: '送信中に問題が発生しました（{0}）。メッセージが届いていない場合は、ここに保持されます。',
  stopProblem: '応答を停止できませんでした: {0}',

  status: 'Turnkeep の状態',
  refresh: '更新',
  close: '閉じる',
  conversations: '会話',
  rows: '行',
  tickets: 'チケット',
  turns: 'ターン',
  messages: 'メッセージ',
  notes: 'ノート',
  files: 'ファイル',
  memory: 'メモリ',
  decisions: '最近の判断',
  decisionsHelp: 'メッセージ本文、パス、ファイル名を含まないため、安全に共有できます。',
  trace: 'バグ報告用のトレース',
  traceHelp:
    'トレースには、メッセージ、下書き、ファイル名などのテキストが含まれます。共有しない限り、このデバイスの外には出ません。記録を開始してこのパネルを閉じ、問題を再現してから、ここに戻ってトレースをダウンロードしてください。',
  recordTrace: 'トレースを記録',
  stopRecording: '記録を停止',
  downloadTrace: 'トレースをダウンロード',
  recording: '記録中です。',
  recordingStopped: '記録を停止しました。',
  recordingFull: '上限の {0} MB に達したため、記録を停止しました。',
};
