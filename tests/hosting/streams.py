import io


class FlakyStream(io.StringIO):
    broken = False

    def write(self, text):
        if self.broken:
            raise BrokenPipeError
        return super().write(text)
