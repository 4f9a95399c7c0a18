import type { Translations } from './en.ts';

export const vi: Translations = {
  sendNow: 'Gửi ngay',
  resume: 'Tiếp tục',
  offlineWait: 'Đang chờ máy chủ',
  rewriteWait: 'Đang chờ lịch sử thay đổi',
  interruptedWait: 'Đang chờ máy chủ khôi phục lượt bị gián đoạn',
  unsentMessages: 'Tin nhắn chưa gửi',
  restore: 'Khôi phục',
  discard: 'Bỏ',
  dismiss: 'Đóng',

  accepted: 'Đã tiếp nhận',
  'interaction-required': 'Cần bạn phản hồi',
  'result-observed': 'Xong',
  unknown: 'Chưa thấy kết quả',
  nothingToSteer:
    'Không có lượt nào đang chạy nên không có gì để điều hướng. Nội dung được gửi dưới dạng tin nhắn.',
  steerReturned:
    'Lượt đã kết thúc mà không có dấu hiệu agent đã đọc steer của bạn, nên nội dung được trả lại cho bạn.',

  pendingFile: 'đang chờ',
  failedFile: 'thất bại',
  deletedFile: 'đã xóa',
  outsideWorkspace: 'ngoài không gian làm việc',
  showInChat: 'Xem trong chat',
  partialList: 'Danh sách này chưa đầy đủ: lịch sử cũ hơn chưa được tải.',

  notSent: 'Chưa gửi được: {0}',
  notDownloaded: 'Chưa tải xuống được: {0}',
  conversationChanged: 'Cuộc trò chuyện đã thay đổi. Hãy thử lại.',
  conversationDeleted: 'Cuộc trò chuyện này không còn trên máy chủ.',
  groupOff:
    'Turnkeep bị tắt cho tính năng “{0}”: Hermes WebUI này thiếu {1}. Mã gốc của trang sẽ chạy thay thế.',
  turnkeepOff: 'Turnkeep đang tắt và trang hoạt động như khi không có nó. {0}',
  storageFull: 'bộ nhớ lưu trữ đã đầy',
  storageProblem:
    'Bản nháp không được lưu trong trình duyệt này ({0}). Chat vẫn hoạt động, nhưng tải lại trang có thể làm mất nội dung bạn chưa gửi.',
  fileProblem:
    'Tệp đính kèm {1} không được lưu trong trình duyệt này ({0}). Hãy gửi tệp trước khi tải lại trang.',
  recordProblem: 'Một mục đã lưu bị hỏng và không thể tải. Mọi thứ khác vẫn được giữ nguyên.',
  trapProblem: 'Turnkeep đã khởi động lại sau lỗi và giữ nguyên bản nháp của bạn ({0}).',
  sendProblem: 'Gặp sự cố khi gửi ({0}). Nếu tin nhắn chưa đến nơi, nó sẽ được giữ ở đây.',
  stopProblem: 'Không thể dừng phản hồi: {0}',

  status: 'Trạng thái Turnkeep',
  refresh: 'Làm mới',
  close: 'Đóng',
  conversations: 'Cuộc trò chuyện',
  rows: 'Hàng',
  tickets: 'Ticket',
  turns: 'Lượt',
  messages: 'Tin nhắn',
  notes: 'Ghi chú',
  files: 'Tệp',
  memory: 'Bộ nhớ',
  decisions: 'Quyết định gần đây',
  decisionsHelp: 'Chúng không chứa nội dung tin nhắn, đường dẫn hay tên tệp, nên có thể chia sẻ an toàn.',
  trace: 'Bản ghi vết để báo lỗi',
  traceHelp:
    'Bản ghi vết chứa văn bản của bạn: tin nhắn, bản nháp và tên tệp. Nó chỉ nằm trên thiết bị này, trừ khi bạn chia sẻ. Hãy bắt đầu ghi, đóng bảng này, tái hiện lỗi, rồi quay lại và tải bản ghi vết xuống.',
  recordTrace: 'Ghi vết',
  stopRecording: 'Dừng ghi',
  downloadTrace: 'Tải bản ghi vết',
  recording: 'Đang ghi.',
  recordingStopped: 'Đã dừng ghi.',
  recordingFull: 'Đã dừng ghi ở giới hạn {0} MB.',
};
