"""An ordinary user of an OCR package, who knows nothing of Piragua: CLIENT FOLDER -> lines."""

import json
import sys

client, folder = sys.argv[1:]
if client == "rapidocr":
    from rapidocr_paddle import RapidOCR

    lines = [text for _, text, _ in RapidOCR()(f"{folder}/page.png")[0]]
else:
    from paddleocr import PaddleOCR

    ocr = PaddleOCR(
        text_detection_model_name="PP-OCRv4_mobile_det",
        text_detection_model_dir=f"{folder}/det",
        text_recognition_model_name="PP-OCRv4_mobile_rec",
        text_recognition_model_dir=f"{folder}/rec",
        use_doc_orientation_classify=False,
        use_doc_unwarping=False,
        use_textline_orientation=False,
        enable_mkldnn=False,  # Paddle 3.3.1 fails with it.
    )
    lines = ocr.predict(f"{folder}/page.png")[0]["rec_texts"]
print(json.dumps(lines))
