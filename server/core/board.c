#include "server/core/board.h"

void plaza_board_post(plaza_board *board, plaza_post *post, const Plaza__Post *message) {
    assert(plaza__post__get_packed_size(message) <= sizeof post->bytes);
    post->size = (uint32_t)plaza__post__pack(message, post->bytes);
    post->revision = ++board->revision;
    if (post == board->newest) return;
    if (post->older) post->older->newer = post->newer;
    if (post->newer) post->newer->older = post->older;
    post->older = board->newest;
    post->newer = NULL;
    if (board->newest) board->newest->newer = post;
    board->newest = post;
}

bool plaza_board_has_news(const plaza_board *board, plaza_reader *reader, uint32_t acknowledged) {
    if (reader->told_in && reader->told_in <= acknowledged) *reader = (plaza_reader){.known = reader->told};
    return reader->known < board->revision;
}

void plaza_board_tell(const plaza_board *board, plaza_reader *reader, plaza_packer *packer, uint32_t sequence) {
    plaza_post *post = board->newest;
    while (post->older && post->older->revision > reader->known) post = post->older;
    uint64_t reached = reader->known;
    for (; post && plaza_packer_add_post(packer, (ProtobufCBinaryData){post->size, post->bytes}); post = post->newer) {
        reached = post->revision;
    }
    if (reader->told_in && reached >= reader->told) return;
    reader->told = reached;
    reader->told_in = sequence;
}
