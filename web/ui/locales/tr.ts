import type { Translations } from './en.ts';

export const tr: Translations = {
  sendNow: 'Şimdi gönder',
  resume: 'Sürdür',
  offlineWait: 'Sunucu bekleniyor',
  rewriteWait: 'Geçmişin değişmesi bekleniyor',
  interruptedWait: 'Sunucunun yarıda kalan turu kurtarması bekleniyor',
  unsentMessages: 'Gönderilmemiş mesajlar',
  restore: 'Geri yükle',
  discard: 'Sil',
  dismiss: 'Kapat',

  accepted: 'Kabul edildi',
  'interaction-required': 'Yanıtınız gerekiyor',
  'result-observed': 'Tamamlandı',
  unknown: 'Sonuç görülmedi',
  nothingToSteer:
    'Süren bir tur olmadığı için yönlendirilecek bir şey yoktu. Metin, mesaj olarak gönderiliyor.',
  steerReturned:
    'Tur, temsilcinin yönlendirmenizi okuduğuna dair bir işaret olmadan bitti; bu yüzden metin size geri verildi.',

  pendingFile: 'bekliyor',
  failedFile: 'başarısız',
  deletedFile: 'silindi',
  outsideWorkspace: 'çalışma alanı dışında',
  showInChat: 'Sohbette göster',
  partialList: 'Bu liste eksik: daha eski geçmiş yüklenmedi.',

  notSent: 'Gönderilmedi: {0}',
  notDownloaded: 'İndirilmedi: {0}',
  conversationChanged: 'Görüşme değişti. Tekrar deneyin.',
  conversationDeleted: 'Bu görüşme artık sunucuda yok.',
  groupOff:
    'Turnkeep, “{0}” özelliği için kapalı: bu Hermes WebUI’da {1} yok. Onun yerine sayfanın kendi kodu çalışıyor.',
  turnkeepOff: 'Turnkeep kapalı ve sayfa onsuz olduğu gibi çalışıyor. {0}',
  storageFull: 'depolama alanı dolu',
  storageProblem:
    'Taslaklar bu tarayıcıda saklanmıyor ({0}). Sohbet çalışmaya devam ediyor, ancak sayfayı yenilerseniz göndermedikleriniz kaybolabilir.',
  fileProblem: '{1} eki bu tarayıcıda saklanmıyor ({0}). Sayfayı yenilemeden önce gönderin.',
  recordProblem: 'Saklanan bir öğe bozuktu ve yüklenemedi. Diğer her şey korundu.',
  trapProblem: 'Turnkeep bir hatadan sonra yeniden başladı ve taslaklarınızı korudu ({0}).',
  sendProblem: 'Gönderirken sorun oluştu ({0}). Mesaj ulaşmadıysa burada saklanır.',
  stopProblem: 'Yanıt durdurulamadı: {0}',

  status: 'Turnkeep durumu',
  refresh: 'Yenile',
  close: 'Kapat',
  conversations: 'Görüşmeler',
  rows: 'Satırlar',
  tickets: 'Biletler',
  turns: 'Turlar',
  messages: 'Mesajlar',
  notes: 'Notlar',
  files: 'Dosyalar',
  memory: 'Bellek',
  decisions: 'Son kararlar',
  decisionsHelp: 'Bunlar mesaj metni, yol veya dosya adı içermez; güvenle paylaşabilirsiniz.',
  trace: 'Hata raporu için iz kaydı',
  traceHelp:
    'İz kaydı metinlerinizi içerir: mesajlar, taslaklar ve dosya adları. Siz paylaşmadıkça bu cihazda kalır. Kaydı başlatın, bu paneli kapatın, hatayı yeniden oluşturun, sonra geri dönüp iz kaydını indirin.',
  recordTrace: 'Kaydı başlat',
  stopRecording: 'Kaydı durdur',
  downloadTrace: 'İz kaydını indir',
  recording: 'Kaydediliyor.',
  recordingStopped: 'Kayıt durduruldu.',
  recordingFull: 'Kayıt, {0} MB sınırında durduruldu.',
};
